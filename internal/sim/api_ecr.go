package sim

import "cmp"

type imageID struct {
	Tag    string `json:"imageTag,omitempty"`
	Digest string `json:"imageDigest,omitempty"`
}

type inRepository struct {
	Registry   string `json:"registryId"`
	Repository string `json:"repositoryName"`
}

type imagesIn struct {
	inRepository
	IDs []imageID `json:"imageIds"`
}

// findImage resolves an id in the registry that the request's account and region select.
func (a *Account) findImage(r *request, in inRepository, id imageID) (document, bool) {
	if found, ok := a.registry.byDigest[id.Digest]; ok {
		return found, true
	}
	ref := cmp.Or(in.Registry, AccountID) + ".dkr.ecr." + r.region + ".amazonaws.com/" + in.Repository
	if id.Tag != "" {
		ref += ":" + id.Tag
	}
	if id.Digest != "" {
		ref += "@" + id.Digest
	}
	if a.image(ref).Missing {
		return document{}, false
	}
	return a.manifestOf(ref), true
}

type batchImagesOut struct {
	Images   []imageOut     `json:"images"`
	Failures []imageFailure `json:"failures"`
}

type imageOut struct {
	inRepository
	ID        imageID `json:"imageId"`
	Manifest  string  `json:"imageManifest"`
	MediaType string  `json:"imageManifestMediaType"`
}

type imageFailure struct {
	ID     imageID `json:"imageId"`
	Code   string  `json:"failureCode"`
	Reason string  `json:"failureReason"`
}

func batchGetImage(a *Account, r *request, in imagesIn) (batchImagesOut, *apiError) {
	out := batchImagesOut{list[imageOut](), list[imageFailure]()}
	in.Registry = cmp.Or(in.Registry, AccountID)
	for _, id := range in.IDs {
		if found, ok := a.findImage(r, in.inRepository, id); ok {
			out.Images = append(out.Images, imageOut{in.inRepository, imageID{id.Tag, found.digest}, found.text, found.mediaType})
		} else {
			out.Failures = append(out.Failures, imageFailure{id, "ImageNotFound", "Requested image not found"})
		}
	}
	return out, nil
}

type imageDetailsOut struct {
	Details []imageDetail `json:"imageDetails"`
}

type imageDetail struct {
	inRepository
	Digest    string   `json:"imageDigest"`
	Tags      []string `json:"imageTags,omitempty"`
	MediaType string   `json:"imageManifestMediaType"`
}

func describeImages(a *Account, r *request, in imagesIn) (imageDetailsOut, *apiError) {
	out := imageDetailsOut{list[imageDetail]()}
	in.Registry = cmp.Or(in.Registry, AccountID)
	for _, id := range in.IDs {
		found, ok := a.findImage(r, in.inRepository, id)
		if !ok {
			return out, badRequest("ImageNotFoundException", "The image with imageId {imageDigest:'"+cmp.Or(id.Digest, "null")+
				"', imageTag:'"+cmp.Or(id.Tag, "null")+"'} does not exist within the repository with name '"+in.Repository+"'")
		}
		out.Details = append(out.Details, imageDetail{in.inRepository, found.digest, choose(id.Tag == "", nil, list(id.Tag)), found.mediaType})
	}
	return out, nil
}

type layer struct {
	Digest string `json:"layerDigest"`
	URL    string `json:"downloadUrl"`
}

func getDownloadURLForLayer(a *Account, r *request, in layer) (layer, *apiError) {
	if a.registry.byDigest[in.Digest].mediaType != configType {
		return in, badRequest("LayersNotFoundException", "The layer "+in.Digest+" does not exist in the repository.")
	}
	return layer{in.Digest, "http://" + r.host + blobPrefix + in.Digest}, nil
}
